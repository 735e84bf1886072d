module example.com/checksum

go 1.20
