(import test)
(include "rot.scm")
(test 13 (rot 0))
(test-exit)
