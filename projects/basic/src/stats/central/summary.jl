function average(numbers)
    isempty(numbers) && throw(ArgumentError("no numbers"))
    return sum(numbers) / length(numbers)
end

function middle(numbers)
    isempty(numbers) && throw(ArgumentError("no numbers"))
    sorted = sort(numbers)
    half = length(sorted) ÷ 2
    return isodd(length(sorted)) ? sorted[half+1] : (sorted[half] + sorted[half+1]) / 2
end
