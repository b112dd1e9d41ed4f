//! The Gregorian calendar, in UTC.

pub const DAY: i64 = 86_400;

/// Far beyond any date, and small enough that no sum of seconds overflows.
const MAX_SECONDS: f64 = 6e16;

pub struct Moment {
    /// Since the start of 1970.
    pub seconds: i64,
    pub year: i64,
    /// From 1, as the day is.
    pub month: i64,
    pub day: i64,
}

/// The days from the start of 1970 to a date. The day may lie outside its month.
pub fn days_to(year: i64, month: i64, day: i64) -> i64 {
    let leap_days = |year: i64| year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    const BEFORE_MONTH: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let leap_days = leap_days(year - i64::from(month <= 2)) - leap_days(1969);
    (year - 1970) * 365 + leap_days + BEFORE_MONTH[month as usize - 1] + day - 1
}

/// Sunday is 0.
pub fn weekday_of(days: i64) -> i64 {
    (days + 4).rem_euclid(7)
}

impl Moment {
    pub fn at(seconds: f64) -> Option<Self> {
        (seconds.abs() < MAX_SECONDS).then(|| Self::new(seconds as i64))
    }

    pub fn new(seconds: i64) -> Self {
        const DAYS_IN_400_YEARS: i64 = 146_097;
        let days = seconds.div_euclid(DAY);
        let mut year = 1971 + (days * 400).div_euclid(DAYS_IN_400_YEARS);
        while days_to(year, 1, 1) > days {
            year -= 1;
        }
        let month = (1..=12).rfind(|&month| days_to(year, month, 1) <= days).unwrap_or(1);
        Self { seconds, year, month, day: days - days_to(year, month, 0) }
    }

    pub fn weekday(&self) -> i64 {
        weekday_of(self.seconds.div_euclid(DAY))
    }

    /// From 0.
    pub fn day_of_year(&self) -> i64 {
        self.seconds.div_euclid(DAY) - days_to(self.year, 1, 1)
    }

    /// ISO 8601 puts a week in the year of its Thursday.
    pub fn thursday(&self) -> Self {
        Self::new(self.seconds + (3 - (self.weekday() + 6) % 7) * DAY)
    }
}
