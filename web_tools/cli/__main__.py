from web_tools.cli import main

main(prog_name="web-tools")
