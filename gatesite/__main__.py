from gatesite.cli import main

main()
