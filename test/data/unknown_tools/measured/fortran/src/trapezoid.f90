module trapezoid
  implicit none
contains
  pure real function area(y, step)
    real, intent(in) :: y(:), step
    area = step * (sum(y) - (y(1) + y(size(y))) / 2)
  end function
end module
