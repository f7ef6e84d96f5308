---
argument_specs:
  main:
    short_description: Report on every host in one table, a JSON file and a page
    options:
      fleet_report_folder:
        description: Where fleet.json and fleet.html are written, on the controller.
        type: str
        default: reports
