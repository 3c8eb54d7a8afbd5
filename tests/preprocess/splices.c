#def\
ine LONG_NA\
ME(a, \
b) a +\
+ b
LONG_NAME(1, 2) "a str\
ing" 'a\
' 12\
34 1e\
+5 .\
.\
. <\
<\
= /\
* comment *\
/ after // still \
a comment
#define OBJECT\
(x) x
OBJECT(1) /*/ a comment */ /**/ x/***/y "a\\
n" L\
"wide"
#define DOLLAR$ 1
#define caf\u00e9 2
DOLLAR$ café caf\u00e9 a_name_of_more_than_forty_eight_characters_which_is_long a_name_of_16_chr
1234567890 123456789 0 00 1u 1.e-3f 0xe+1 a+++++b a<<=b>>=c a...b a..b <::> <%%>
__LINE__
