int outer(void)
{
    int inner(void) { return 1; } // error: does not support nested functions
    return 0;
}
_Decimal32 price; // error: does not support decimal floating types
_Float16 half; // error: does not support '_Float16'
__attribute__((ms_abi)) void foreign(void); // error: does not support the attribute 'ms_abi'
__attribute__((made_up)) void plain(void); // warning: unknown attribute 'made_up' ignored
register long pinned __asm__("r15"); // error: does not support global register variables
_BitInt(129) vast; // error: must be from 2 to 128
