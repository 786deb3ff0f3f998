(defpackage :flatten (:use :cl) (:export :flatten))
(in-package :flatten)

(defun flatten (tree)
  (if (listp tree) (mapcan #'flatten tree) (list tree)))
