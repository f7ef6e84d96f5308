---
fleet_report_folder: reports
