"""Figures copied from the two papers. None of them was measured with this package."""

HEADER = ("Model", "English MacF", "English MicF", "Chinese MacF", "Chinese MicF")

PUBLISHED = {
    "ExDLEF: Table 5 of the HSAN paper (Qian, Li, Zhu and Zhou)": (
        ("HSAN Ext, with transfer", "70.48", "80.09", "78.47", "80.75"),
        ("HSAN Mch, with transfer", "67.27", "77.58", "76.13", "78.71"),
        ("HSAN Ext", "66.13", "77.26", "74.99", "77.84"),
        ("RMHAN", "65.69", "76.73", "74.16", "77.10"),
        ("HSAN Mch", "64.49", "75.87", "73.54", "76.58"),
        ("ULGN", "58.20", "71.84", "65.74", "69.78"),
    ),
    "Factualusion: Table 2 of the Trucidator paper (Zhang, Qian, Zhu, Li and Zhu)": (
        ("Trucidator", "85.74", "89.75", "91.73", "92.39"),
        ("ULGN", "81.66", "85.71", "90.22", "91.83"),
        ("HS²N", "80.71", "84.37", "90.35", "91.46"),
        ("BERT", "74.17", "79.28", "80.82", "82.11"),
    ),
}
