#include "sheet/sheets.cuh"

KERNEL(sheet_convert_32, SheetsLaunch, FEW_THREADS, 5) { moveSheets<u32, true>(launch); }
