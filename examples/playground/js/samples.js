/**
 * @typedef {object} Sample
 * @property {string} purpose
 * @property {[note: string, ...lines: string[]][]} steps
 */

const THROTTLE = "CL.THROTTLE limit:ann 2 1 20";

/** @type {Record<string, Sample>} */
export const SAMPLES = {
  Leaderboard: {
    purpose: "A sorted set keeps its members in order of score, however often the scores change.",
    steps: [
      ["Enter the players.", "ZADD board 820 ann 640 bob 910 chen 455 dara 730 eli"],
      ["Bob wins a round.", "ZINCRBY board 340 bob"],
      ["Read the podium.", "ZRANGE board 0 2 REV WITHSCORES"],
      ["Find Ann's place, counting from 0.", "ZREVRANK board ann"],
    ],
  },
  "JSON order": {
    purpose: "A JSON document is read and changed a part at a time, by paths.",
    steps: [
      [
        "Store an order.",
        `JSON.SET order:7 $ '{"customer": {"name": "Ann", "city": "Oslo"}, "paid": false, "items": [{"sku": "tea", "price": 4.5, "count": 2}]}'`,
      ],
      ["Add an item.", `JSON.ARRAPPEND order:7 $.items '{"sku": "pot", "price": 32, "count": 1}'`],
      ["Change single values in place.", "JSON.NUMINCRBY order:7 $.items[0].count 1", "JSON.TOGGLE order:7 $.paid"],
      ["Find the items that cost over 10.", "JSON.GET order:7 '$.items[?(@.price > 10)].sku'"],
    ],
  },
  "Similar films": {
    purpose: "A vector set finds the elements that are most alike. These vectors measure action, comedy, romance and space.",
    steps: [
      [
        "Add films, each with its year.",
        `VADD films VALUES 4 7 0 0 9 Alien SETATTR '{"year": 1979}'`,
        `VADD films VALUES 4 4 0 2 9 Gravity SETATTR '{"year": 2013}'`,
        `VADD films VALUES 4 9 2 2 0 Speed SETATTR '{"year": 1994}'`,
        `VADD films VALUES 4 0 6 8 0 Amelie SETATTR '{"year": 2001}'`,
      ],
      [
        "Add some more.",
        `VADD films VALUES 4 2 6 6 8 WALL-E SETATTR '{"year": 2008}'`,
        `VADD films VALUES 4 3 0 9 0 Titanic SETATTR '{"year": 1997}'`,
        `VADD films VALUES 4 4 9 1 7 Spaceballs SETATTR '{"year": 1987}'`,
        `VADD films VALUES 4 8 8 0 0 "Hot Fuzz" SETATTR '{"year": 2007}'`,
      ],
      ["Find the films most like Alien.", "VSIM films ELE Alien COUNT 3"],
      ["Ask for a comedy in space, from this century.", "VSIM films VALUES 4 0 9 0 9 COUNT 1 FILTER '.year >= 2000'"],
    ],
  },
  "Book search": {
    purpose: "An index finds hashes by their words, tags and numbers, and follows every write.",
    steps: [
      [
        "Store some books.",
        'HSET book:1 title "Running Water" genre nature year 1999',
        'HSET book:2 title "The River Runs Dry" genre crime year 2014',
        'HSET book:3 title "A Garden by the River" genre nature year 2021',
      ],
      ["Index them.", "FT.CREATE books PREFIX 1 book: SCHEMA title TEXT genre TAG year NUMERIC"],
      ["Search for a word, in any of its forms.", "FT.SEARCH books run RETURN 1 title HIGHLIGHT"],
      ["Allow a typing mistake, and narrow by genre and year.", 'FT.SEARCH books "%rivar% @genre:{nature} @year:[2000 +inf]" RETURN 1 title'],
    ],
  },
  "Sign-in bitmap": {
    purpose: "With a bit for each day, a year of one user's visits takes 46 bytes.",
    steps: [
      ["Ann signs in on days 0 and 45.", "SETBIT visits:ann 0 1", "SETBIT visits:ann 45 1"],
      ["Add a whole week from day 9: seven bits, all set.", "BITFIELD visits:ann SET u7 9 127"],
      ["Count her days.", "BITCOUNT visits:ann"],
      ["Find the first day she missed after day 9.", "BITPOS visits:ann 0 9 -1 BIT"],
    ],
  },
  "Nearby cities": {
    purpose: "A geospatial index finds what lies within a distance of a place.",
    steps: [
      [
        "Add cities, by longitude and latitude.",
        "GEOADD cities 2.35 48.86 Paris -0.13 51.51 London 4.35 50.85 Brussels 4.9 52.37 Amsterdam",
        "GEOADD cities 13.4 52.52 Berlin 14.42 50.08 Prague 8.54 47.38 Zürich 9.19 45.46 Milan",
      ],
      ["Measure from Paris to Berlin.", "GEODIST cities Paris Berlin km"],
      ["Search around Paris.", "GEOSEARCH cities FROMMEMBER Paris BYRADIUS 500 km ASC WITHDIST"],
    ],
  },
  "Seat map": {
    purpose: "An array is read and written by index, and its empty slots take no room.",
    steps: [
      ["Three friends take seats 11 to 13.", "ARSET seats 11 ann bob chen"],
      ["Others sit far apart.", "ARMSET seats 240 dara 50000 eli"],
      ["Bob cancels.", "ARDEL seats 12"],
      ["List who sits in the first thousand seats.", "ARSCAN seats 0 999"],
    ],
  },
  Thermometer: {
    purpose: "A time series keeps numbers by the millisecond at which they were measured.",
    steps: [
      [
        "Note the temperature at 06:00, and hourly after that.",
        "TS.ADD temp 1767247200000 14.5 DUPLICATE_POLICY LAST LABELS room hall",
        "TS.MADD temp 1767250800000 16 temp 1767254400000 19.5",
      ],
      ["Add three more hours.", "TS.MADD temp 1767258000000 21 temp 1767261600000 20.5 temp 1767265200000 18.5"],
      ["Read the latest.", "TS.GET temp"],
      ["Find the highest of every three hours.", "TS.RANGE temp - + AGGREGATION max 10800000"],
    ],
  },
  Percentiles: {
    purpose: "A t-digest estimates the percentiles of any number of values, in a few kilobytes.",
    steps: [
      ["Start an empty digest.", "DEL latency", "TDIGEST.CREATE latency"],
      ["Note how long some requests took.", "TDIGEST.ADD latency 12 15 11 14 19 13 22 16 48 17 31 12 240 18 26"],
      ["Find the median, and the 90th percentile.", "TDIGEST.QUANTILE latency 0.5 0.9"],
      ["Find the share that took under 100 ms.", "TDIGEST.CDF latency 100"],
    ],
  },
  "Rate limiter": {
    purpose: "Allow a burst of three requests, and then one every 20 seconds.",
    steps: [
      ["Ask. A first number of 0 allows the request, and the third says how many are left.", THROTTLE],
      ["Use up the burst.", THROTTLE, THROTTLE],
      ["Now 1 refuses, and the fourth number is the seconds to wait.", THROTTLE],
      ["The key goes by itself, once the allowance is full again.", "TTL limit:ann"],
    ],
  },
  "Pub/sub": {
    purpose: "A message reaches whoever is listening. Open this page in a second tab, and talk to it.",
    steps: [
      ["Listen to a channel.", "SUBSCRIBE news"],
      ["Publish. The reply counts the listeners, in all tabs.", 'PUBLISH news "Hello, tabs"'],
      ["Stop listening.", "UNSUBSCRIBE news"],
    ],
  },
  "Job queue": {
    purpose: "A worker blocks until there is a job, and a stream records what it has done.",
    steps: [
      ["A worker waits for up to a minute.", "BLPOP jobs 60"],
      ["Add jobs. The worker gets the first at once.", "RPUSH jobs resize email invoice"],
      ["Record it.", "XADD done * job resize ms 41"],
      ["Note who is at work, for ten minutes.", "HSET worker:1 job email since 09:30", "EXPIRE worker:1 600"],
    ],
  },
};
