# Writes `lines` lines of made-up words, whose frequencies fall off as a language's do.
BEGIN {
	srand(1)
	for (i = 0; i < 50000; i++)
		for (letters = 2 + int(rand() * 8); letters; letters--)
			word[i] = word[i] substr("etaoinshrdlucmfwypvbgk", 1 + int(22 * rand() ^ 2), 1)
	while (lines--) {
		line = int(rand() * 100000)
		for (words = 3 + int(rand() * 12); words; words--)
			line = line " " word[int(50000 ^ rand())]
		print line
	}
}
