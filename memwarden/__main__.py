from memwarden.site.command import main

main(prog_name="memwarden")
