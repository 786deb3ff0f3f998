module Initials exposing (initials)


initials : String -> String
initials =
    String.words >> List.map (String.left 1) >> String.concat
