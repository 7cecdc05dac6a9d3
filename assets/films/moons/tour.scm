;;; The shot list: body, frames, camera move, caption.
(define tour
  '((io       60 push-in  "Four hundred volcanoes")
    (europa   60 push-in  "An ocean under the ice")
    (ganymede 60 push-in  "Larger than Mercury")
    (callisto 60 push-in  "Craters upon craters")
    (jupiter  96 pull-out "The giant that holds them")))

(define day "1979-03-05T12:00")

;;; Every shot starts with what stands before the first.
(motion "push-in.fly" 'as 'push-in)
(motion "pull-out.fly" 'as 'pull-out)
(set 'start day)
(time '(+ start (* frame 0.0012)))
(fov '(* 30 zoom))
(space)

(shots (map (lambda (entry) (take entry 2)) tour))
(switch 'zoom (map (lambda (entry) (list (first entry) (symbol-append (third entry) ".zoom"))) tour))

(define (fade delay frames)
  "A procedure of the frame that rises after DELAY, and falls before FRAMES."
  (lambda (frame) (clamp (/ (min (- frame delay) (- frames frame 1)) 8) 0 1)))

(define (distance-line body)
  (let ((km (vec-length (where body 'from 'jupiter 'on day))))
    (if (zero? km) "" (format "~d thousand km from Jupiter" (exact (round (/ km 1000)))))))

(define (caption name words y size ink fading)
  (color ink)
  (text words 'at -830 y 'size size 'align 'left 'as name)
  (drive (symbol-append name ".opacity") fading))

(define (portrait body frames move words)
  (within body
    (lambda ()
      (view 'at body 'aim 330 0)
      (layer)
      (caption 'title (string-upcase (symbol->string body)) 70 84 "white" (fade 2 frames))
      (caption 'claim words -30 40 "#d9cdb4" (fade 7 frames))
      (caption 'distance (distance-line body) -90 30 "#8f96a3" (fade 12 frames)))))

(for-each (lambda (entry) (apply portrait entry)) tour)
