// flags: -std=c17 -pedantic
void p2(void)
{
    case 1:; // error: 'case' label not within a switch statement
    default:; // error: 'default' label not within a switch statement
}
void p3(void)
{
    again:;
    again:; // error: duplicate label 'again'
}
