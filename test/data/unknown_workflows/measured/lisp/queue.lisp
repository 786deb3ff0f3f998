(defun front (queue) (car queue))
