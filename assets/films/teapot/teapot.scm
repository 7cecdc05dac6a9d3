;;; Martin Newell's teapot, as 32 Bézier patches. It stands on the origin, with its spout towards +x.

;;; Each is four control points: radius, height.
(define profiles
  '(((1.4 2.4) (1.3375 2.53125) (1.4375 2.53125) (1.5 2.4))   ; rim
    ((1.5 2.4) (1.75 1.875) (2 1.35) (2 0.9))                 ; body
    ((2 0.9) (2 0.45) (1.5 0.225) (1.5 0.15))
    ((1.5 0.15) (1.5 0.075) (1.425 0) (0 0))                  ; foot
    ((0 3.15) (0.8 3.15) (0 2.85) (0.2 2.7))                  ; knob
    ((0.2 2.7) (0.4 2.55) (1.3 2.55) (1.3 2.4))))             ; lid

;;; Each is four cross-sections: a point on one side, a point on the other, and the width.
(define tubes
  '(((-1.6 2.025 -1.5 2.25 0.3) (-2.3 2.025 -2.5 2.25 0.3) (-2.7 2.025 -3 2.25 0.3) (-2.7 1.8 -3 1.8 0.3))
    ((-2.7 1.8 -3 1.8 0.3) (-2.7 1.575 -3 1.35 0.3) (-2.5 1.125 -2.65 0.9375 0.3) (-2 0.9 -1.9 0.6 0.3))
    ((1.7 1.425 1.7 0.6 0.66) (2.6 1.425 3.1 0.825 0.66) (2.3 2.1 2.4 2.025 0.25) (2.7 2.4 3.3 2.4 0.25))
    ((2.7 2.4 3.3 2.4 0.25) (2.8 2.475 3.525 2.49375 0.25) (2.9 2.475 3.45 2.5125 0.15) (2.8 2.4 3.2 2.4 0.15))))

(define (quarter-circle x z r y)
  (map (lambda (a b) (list (* x a r) y (* z b r))) '(1 1 0.56 0) '(0 0.56 1 1)))

(define (half-tube side x1 y1 x2 y2 width)
  (list x1 y1 0  x1 y1 (* side width)  x2 y2 (* side width)  x2 y2 0))

(define (sweep rows section . signs)
  (patch (map (lambda (row) (apply section (append signs row))) rows)))

(object 'teapot
  (lambda ()
    (for-each
      (lambda (side)
        (for-each (lambda (rows) (sweep rows quarter-circle 1 side) (sweep rows quarter-circle -1 side)) profiles)
        (for-each (lambda (rows) (sweep rows half-tube side)) tubes))
      '(1 -1))))
