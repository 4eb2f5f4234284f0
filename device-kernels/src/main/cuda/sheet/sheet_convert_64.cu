#include "sheet/sheets.cuh"

KERNEL(sheet_convert_64, SheetsLaunch, FEW_THREADS, 4) { moveSheets<u64, true>(launch); }
