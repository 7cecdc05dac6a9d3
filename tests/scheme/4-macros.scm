;;; 4.3: hygiene, and the pattern language.
(define-syntax swap! (syntax-rules () ((_ a b) (let ((held a)) (set! a b) (set! b held)))))
(show (let ((held 1) (other 2)) (swap! held other) (list held other)))
(define-syntax either (syntax-rules () ((_) #f) ((_ a b ...) (let ((t a)) (if t t (either b ...))))))
(show (let ((t 5) (if list) (let 0)) (either #f t)))
(show (let ((x 'outer)) (let-syntax ((m (syntax-rules () ((_) x)))) (let ((x 'inner)) (m)))))
(show (letrec-syntax ((count (syntax-rules () ((_) 0) ((_ a b ...) (+ 1 (count b ...)))))) (count a b c)))
(show (let ((=> #f)) (cond (#t => 'plain))) (let ((else #f)) (cond (else 1) (#t 2))))

(define-syntax route (syntax-rules (to) ((_ a to b) (list 'from a b)) ((_ a b c) 'other)))
(show (route 1 to 2) (route 1 by 2) (let ((to 0)) (route 1 to 2)))
(define-syntax ends (syntax-rules () ((_ a b ... y z) '(a (b ...) y z))))
(define-syntax dotted (syntax-rules () ((_ (a ... . rest)) '((a ...) rest))))
(define-syntax each-with (syntax-rules () ((_ (a ...) (b ...)) '((a b ...) ...))))
(define-syntax unpack (syntax-rules () ((_ #(a b ...) _ "s" 1) '#(b ... a))))
(show (ends 1 2 3) (ends 1 2 3 4 5) (dotted (1 2 . 3)) (dotted (1)) (each-with (1 2) (x y)) (unpack #(1 2 3) 0 "s" 1))
(define-syntax flat (syntax-rules () ((_ (key value ...) ...) '((key ...) (value ... ...)))))
(show (flat (a 1 2) (b) (c 3)))

(define-syntax define-lister
  (syntax-rules () ((_ name) (define-syntax name (syntax-rules () ((_ item (... ...)) (list item (... ...))))))))
(define-lister listed)
(define-syntax own-dots (syntax-rules ::: () ((_ a :::) '(a ::: ...))))
(show (listed 1 2) (own-dots 1 2))

(define-syntax define-secret
  (syntax-rules () ((_ getter value) (begin (define secret value) (define (getter) secret)))))
(define secret 'mine)
(define-secret reveal 'theirs)
(show secret (reveal))
(show (let () (define-secret a 1) (define-secret b 2) (list (a) (b))))
(show (eval '(let-syntax ((no (syntax-rules () ((_) (syntax-error "never"))))) (no)) (environment '(scheme base))))
