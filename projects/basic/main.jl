include("src/stats/summary.jl")

numbers = parse.(Float64, ARGS)
println("mean: ", average(numbers))
println("median: ", middle(numbers))
