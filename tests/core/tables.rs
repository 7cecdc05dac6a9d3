//! CSV files as people save them.

use flyby::Project;

use crate::support::folder;

fn read(bytes: &[u8], lines: &str) -> Result<String, String> {
    let script = format!("use t.csv as t\n{lines}");
    let project = Project::open(folder(&[("film.fly", script.as_bytes()), ("t.csv", bytes)]), "film.fly");
    project.map(|project| project.output().trim().into()).map_err(|error| error.to_string())
}

const ALL: &str =
    "print (rows t) (cell t 0 1) (cell t 0 2) (cell t 1 \"city\") (cell t 2 1) (+ (cell t 1 2) (cell t 2 2))";

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let files = [
        "City,Rain\nSão Paulo,1234.5\nSt. John's,10\n",
        "\u{feff}City,Rain\r\n\"São Paulo\",\"1,234.5\"\r\nSt. John's,10\r\n,\r\n\r\n",
        "sep=;\nCity;Rain\nSão Paulo;1.234,5\nSt. John's;10",
        "\nCity\tRain\nSão Paulo\t1234,5\nSt. John's\t10\n",
        "# From the yearbook\nRainfall,,\nCity , Rain,\nSão Paulo , $1234.50,\nSt. John's , $10,\n",
    ];
    for file in files {
        assert_eq!(read(file.as_bytes(), ALL).unwrap(), "2 City Rain São Paulo St. John's 1244.5", "{file}");
    }
}

#[test]
fn years_head_columns_and_a_first_row_of_data_does_not() {
    assert_eq!(read(b"Country,2020,2021\nChad,1,2\n", "print (rows t) (cell t 1 \"2021\")").unwrap(), "1 2");
    assert_eq!(read(b"Country,Code,2020,2021,\nChad,TCD,1,2,\n", "print (cell t 1 \"2021\")").unwrap(), "2");
    assert_eq!(read(b"Apples,3\nPears,4\n", "print (rows t) (cell t 1 1)").unwrap(), "2 Apples");
    let dates = "print (date (cell t 1 1)) (date (cell t 2 1))";
    assert_eq!(read(b"d,n\n03/04/2020,1\n25/04/2020,2\n", dates).unwrap(), "3 April 2020 25 April 2020");
    assert_eq!(read(b"d,n\n2020-03,1\n2020-04,2\n", dates).unwrap(), "1 March 2020 1 April 2020");
}

#[test]
fn notes_above_the_headings_are_left_out_and_one_column_tells_the_marks_of_another() {
    let file =
        "Source,Yearbook,\n\nUpdated,2024-06-28,\n\nCity,Code,Rain,People\nOslo,O,76.5,\"12,000\"\nRome,R,80,7\n";
    assert_eq!(read(file.as_bytes(), "print (rows t) (+ 1 (cell t 1 \"People\"))").unwrap(), "2 12001");
}

#[test]
fn a_doubtful_table_is_refused_by_its_line() {
    let files: [&[u8]; 6] = [
        b"a,b\nx,1\ny,#N/A\nz,3\n",
        b"a,b\nx,1\nKorea, South,2\nz,3\n",
        b"a,b\nx,1\nS\xe3o,2\n",
        b"a,b\nx,1\n\"y,2\nz,3\n",
        b"a,b\n2020-01-01,1\n03/04/2020,2\n",
        b"a,b\nx,1\ny,\"1,250\"\n",
    ];
    for file in files {
        let error = read(file, "axes\nplot t").unwrap_err();
        assert!(error.contains("line 3"), "{error}");
    }
    assert!(read(b"year,rain\n1,2\n", "axes\nplot t columns year rian").unwrap_err().contains("did you mean \"rain\""));
}

#[test]
fn text_from_a_table_is_never_markup() {
    let odd = "**a** $\\nope$ [b]{huge";
    let lines = "axes\nbars t\nlegend\nbrace 0 0 9 0 label (cell t 1 1)";
    assert_eq!(read(format!("{odd},{odd}\n{odd},1\n").as_bytes(), lines), Ok(String::new()));
}

#[test]
fn months_quarters_and_times_of_day_are_spaced_by_the_calendar() {
    let days = "print (round (* 24 (- (cell t 2 1) (cell t 1 1))))";
    let rows = [
        ("Jan-24", "Mar-24", 60),
        ("2023 JAN", "2023 MAR", 59),
        ("2024-Q1", "2024-Q2", 91),
        ("01.02.2024", "01.03.2024", 29),
    ];
    for (first, second, apart) in rows {
        assert_eq!(read(format!("When,N\n{first},1\n{second},2\n").as_bytes(), days), Ok((24 * apart).to_string()));
    }
    assert_eq!(read(b"When,N\n22:00,1\n01:00,2\n", days).unwrap(), "3");
}

#[test]
fn debts_are_negative_and_notes_are_no_rows() {
    let file = "Month,Profit\nJan,($350.00)\nFeb,..\nMar,$100.00\n\nSource: the ledger\nRounded\n";
    assert_eq!(read(file.as_bytes(), "print (rows t) (+ (cell t 1 2) (cell t 3 2))").unwrap(), "3 -250");
    let file = "Title,Prices\nCode,D7G7\nNotes,\n2022 JAN,5.5\n2022 FEB,6.2\n";
    assert_eq!(read(file.as_bytes(), "axes\nplot t\nprint (rows t)").unwrap(), "2");
}
