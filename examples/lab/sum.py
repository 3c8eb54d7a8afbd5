def sum_to(limit):
    total = 0
    for i in range(1, limit + 1):
        total += i
    return total


print("1 + ... + 10 =", sum_to(10))
