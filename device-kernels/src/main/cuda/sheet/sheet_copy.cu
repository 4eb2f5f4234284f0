#include "sheet/sheets.cuh"

KERNEL(sheet_copy, SheetsLaunch, FEW_THREADS, 8) { moveSheets<u32, false>(launch); }
