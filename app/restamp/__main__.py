from restamp.cli.main import main

main()
