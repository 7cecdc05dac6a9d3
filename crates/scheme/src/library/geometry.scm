;;; 3-vectors. They are ordinary vectors of three numbers.

(define pi (* 4 (atan 1)))

(define (vec x y z) "A 3-vector. A command takes one in place of X Y Z." (vector x y z))
(define (vec-x v) (vector-ref v 0))
(define (vec-y v) (vector-ref v 1))
(define (vec-z v) (vector-ref v 2))

(define (%each combine a b)
  (vec (combine (vec-x a) (vec-x b)) (combine (vec-y a) (vec-y b)) (combine (vec-z a) (vec-z b))))

(define (vec+ . vectors) "The sum of 3-vectors." (%fold (lambda (v sum) (%each + sum v)) (vec 0 0 0) vectors))

(define (vec- v . others)
  "V less the others; alone, its opposite."
  (if (null? others) (vec* v -1) (%each - v (apply vec+ others))))

(define (vec* v factor)
  "A 3-vector times a number, given in either order."
  (if (and (number? v) (vector? factor)) (vec* factor v) (%each * v (vec factor factor factor))))

(define (vec-dot a b) "The dot product." (apply + (vector->list (%each * a b))))

(define (vec-cross a b)
  "The cross product."
  (define (part i j) (- (* (vector-ref a i) (vector-ref b j)) (* (vector-ref a j) (vector-ref b i))))
  (vec (part 1 2) (part 2 0) (part 0 1)))

(define (vec-length v) "How long a 3-vector is." (sqrt (vec-dot v v)))
(define (vec-distance a b) "How far apart two points are." (vec-length (vec- a b)))
(define (vec-mix a b share) "The point a share of the way from A to B." (vec+ a (vec* (vec- b a) share)))

(define (vec-unit v)
  "The 3-vector of length 1 in the direction of V."
  (let ((size (vec-length v)))
    (when (zero? size) (error "vec-unit needs a vector with a direction, not" v))
    (%each / v (vec size size size))))

(define (vec-rotate v degrees axis)
  "V turned about the 3-vector AXIS, anticlockwise as seen from its tip."
  (let* ((axis (vec-unit axis))
         (angle (* degrees (/ pi 180)))
         (along (vec* axis (vec-dot axis v))))
    (vec+ along (vec* (vec- v along) (cos angle)) (vec* (vec-cross axis v) (sin angle)))))
