program check
  use trapezoid
  if (abs(area([0.0, 1.0, 2.0], 1.0) - 2.0) > 1e-6) error stop "wrong area"
end program
