from gridseq.cli import main

main()
