(defsystem "flatten"
  :components ((:file "flatten"))
  :perform (test-op (o c) (load (system-relative-pathname c "test.lisp"))))
