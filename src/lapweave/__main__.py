from lapweave.cli import main

main()
