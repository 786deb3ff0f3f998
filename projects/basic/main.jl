include("src/stats/central/summary.jl")

numbers = parse.(Float64, ARGS)
println("mean: ", average(numbers))
println("median: ", middle(numbers))
