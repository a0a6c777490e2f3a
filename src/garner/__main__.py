from garner.cli import main

main()
