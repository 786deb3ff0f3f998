module Initials

initials(name) = join(first.(split(name)))

end
