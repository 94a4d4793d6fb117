area_um2: {fp32_lane: 2000}
