let all = List.map (( * ) 2)
