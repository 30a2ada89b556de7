from paravent.cli.app import main

main()
