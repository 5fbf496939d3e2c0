from edgeimg.cli import main

main()
