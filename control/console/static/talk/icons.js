// Outlines on a 24-unit grid.
const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const MICROPHONE = "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21";

export const ICONS = {
  overview: "M5 20v-7M12 20V4M19 20V9",
  microphone: MICROPHONE,
  muted: `${MICROPHONE}M4 3l16 18`,
  phone:
    "M5 4h4l1.5 5L8 10.5a12 12 0 0 0 5.5 5.5L15 13.5l5 1.5v4q0 1.5-1.5 1.5A15.5 15.5 0 0 1 3.5 5.5Q3.5 4 5 4z",
  clock: `${ring(12, 12, 9)}M12 7v5l3 2`,
  sheet: "M4 5h16v14H4zM4 10h16M4 14.5h16M10 10v9",
  shield: "M12 3l8 3v6q0 6-8 9-8-3-8-9V6zM8.5 12l2.5 2.5 4.5-5",
  flag: "M5 21V4M5 5h13l-3 4 3 4H5",
  send: "M21 3L10.5 13.5M21 3l-6.5 18-4-7.5L3 9.5z",
  flask: "M9 3h6M10 3v6L4.5 19q-.5 2 1.5 2h12q2 0 1.5-2L14 9V3M7 15h10",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5",
  chat: "M4 5h16v11H10l-6 4.5z",
  search: `${ring(11, 11, 6.5)}M16 16l4.5 4.5`,
  play: "M8 5l11 7-11 7z",
  pause: "M8.5 5v14M15.5 5v14",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  bolt: "M13 3L5 14h6l-1 7 9-11h-6z",
  up: "M12 19V5M6 11l6-6 6 6",
  back: "M14 6l-6 6 6 6",
  theme: `${ring(12, 12, 8.5)}M12 3.5v17M12 9l5-3.5M12 14l8-5M12 19l8-5.5`,
  leave: "M10 4H5v16h5M15 8l4 4-4 4M9 12h10",
  alert: "M12 4l9.5 16h-19zM12 10v4.5M12 17.4v.1",
};
