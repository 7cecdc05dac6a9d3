;;; 2: identifiers, comments, and datum labels in what is written.
(show (map symbol->string '(4a + ... ->x a.b |two words| |\x41;| <=? Mixed)))
(show (+ 1 #| a #| nested |# comment |# 2) (list 1 #;(not this) 2) (list #; #; 1 2 3))
(show #true #false #x1F #b-101 #o17 #e2.0 #i3 1e3 .5 -0.0 +inf.0)
(show (map char->integer '(#\a #\space #\x3bb #\newline #\tab #\null #\alarm #\delete #\escape #\()))
(show (map char->integer (string->list "\a\t\n\"\\\x41;")) "one \
     two")
(show '(1 . (2 . (3 . ()))) '(1 2 . 3) (car ''a) (car '`a) '#(a #(b)) (bytevector-u8-ref #u8(7 255) 1))
#!fold-case
(show 'FOLDED)
#!no-fold-case
(show 'Kept)
