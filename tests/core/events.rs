//! Fly-bys, eclipses and light time, against published figures; and bodies that a film adds.

use glam::{DAffine3, DVec3};

use crate::support::{
    Picture, assert_close, folder, mistake, numbers, open, open_with, output, passes_of, render, rows, shared,
};

fn events(kind: &str) -> Vec<std::collections::BTreeMap<String, String>> {
    let all = shared("data/check/reference/events.csv").map(|table| rows(&table)).unwrap_or_default();
    all.into_iter().filter(|row| row["event"] == kind).collect()
}

/// The seconds by which a query's date is late, and the rest of its answer.
fn answer(query: &str, julian: f64) -> (f64, String) {
    let printed = output(&format!("{query} after {}", julian - 0.6));
    let (date, rest) = printed.split_once(' ').unwrap();
    ((numbers(&output(&format!("print {date}")))[0] - julian) * 86_400.0, rest.into())
}

fn on_sphere(latitude: f64, longitude: f64) -> DVec3 {
    DVec3::Z.rotate_x(-latitude.to_radians()).rotate_y(longitude.to_radians())
}

#[test]
fn fly_bys_are_when_and_as_close_as_reconstructed() {
    for row in events("closest_approach") {
        let (late, distance) =
            answer(&format!("next-approach {} to {}", row["body"], row["target"]), row["jd_tdb"].parse().unwrap());
        let off = numbers(&distance)[0] - row["distance_km"].parse::<f64>().unwrap();
        let (seconds, km) =
            if ["Jupiter", "Saturn", "Neptune"].contains(&&*row["target"]) { (15.0, 100.0) } else { (200.0, 2000.0) };
        println!("{} {} {late:.0} s {off:.0} km", row["body"], row["target"]);
        assert!(late.abs() <= seconds && off.abs() <= km, "{row:?}: {late} s, {off} km");
    }
}

#[test]
fn eclipses_are_found_with_their_time_and_kind() {
    for (kind, query) in
        [("solar_eclipse", "next-eclipse earth by moon"), ("lunar_eclipse", "next-eclipse moon by earth")]
    {
        for row in events(kind) {
            let (late, rest) = answer(query, row["jd_tdb"].parse().unwrap());
            println!("{kind} {} {late:.0} s {rest}", row["time_utc"]);
            assert!(late.abs() < 90.0, "{row:?}: {late} s");
            assert!(
                rest.starts_with(if row["detail"].contains("type A") { "annular" } else { "total" }),
                "{row:?}: {rest}"
            );
        }
    }
    assert!(output("next-eclipse earth by moon after 2017-03-01").starts_with("2017-08-21T18:2"));
}

#[test]
fn the_darkest_patch_of_each_solar_eclipse_is_at_the_published_place() {
    for row in events("solar_eclipse") {
        let script = format!(
            "size 500 500\ntime {}\nview from moon at earth\nfov 2.2\nspace stars 0\ndress earth texture none",
            row["jd_tdb"]
        );
        let film = open(&script);
        let plain = render(&format!("{script}\nshadows off"));
        let eclipsed = Picture::of(&film, 0);
        let pose = passes_of(&film, 0, "planet").pop().unwrap()["pose"].clone();
        let into = serde_json::from_value::<DAffine3>(pose).unwrap().inverse();
        let points =
            (0..500 * 500).map(|at| [at % 500, at / 500].map(|part| (f64::from(part) - 249.5) * 1080.0 / 500.0));
        let daylit = points.filter(|&[x, y]| plain.light_at(x, y) > 0.1);
        let shares: Vec<_> = daylit.map(|[x, y]| (eclipsed.light_at(x, y) / plain.light_at(x, y), x, y)).collect();
        let least = shares.iter().map(|share| share.0).fold(1.0, f64::min);
        let darkest = shares.iter().filter(|share| share.0 < least + 0.03);
        let ray = into.matrix3
            * darkest.map(|&(_, x, y)| DVec3::new(x, y, -540.0 / 1.1f64.to_radians().tan())).sum::<DVec3>();
        let nearest = into.translation.reject_from(ray);
        let ground = nearest - ray.normalize() * (1.0 - nearest.length_squared()).sqrt();
        let off = ground
            .angle_between(on_sphere(row["lat_deg"].parse().unwrap(), row["lon_east_deg"].parse().unwrap()))
            .to_degrees();
        println!("{} {off:.2} degrees", row["time_utc"]);
        assert!(least < 0.2 && off < 1.0, "{row:?}: {least}, {off} degrees off");
    }
}

#[test]
fn ios_shadow_is_on_jupiter_only_during_its_transit() {
    let darkened = |time: &str| {
        let script = format!("size 480 270\ntime 1979-03-04T{time}\nview at jupiter side 0 0\nfov 22\nspace stars 0");
        render(&script) != render(&format!("{script} eclipses off"))
    };
    assert_eq!(["19:15", "19:40", "21:30", "21:56"].map(darkened), [false, true, true, false]);
}

#[test]
fn light_time_shows_a_body_as_it_was() {
    let apart = |more: &str| {
        let film = open(&format!("view from earth at jupiter\nfov 0.2\nspace\n{more}"));
        let place = |map: &str| {
            let planet = passes_of(&film, 0, "planet")
                .into_iter()
                .find(|pass| pass["map"].to_string().replace("small/", "").contains(map))
                .unwrap();
            let sky: glam::DMat3 = serde_json::from_value(passes_of(&film, 0, "stars")[0]["sky"].clone()).unwrap();
            sky.transpose() * serde_json::from_value::<DAffine3>(planet["pose"].clone()).unwrap().translation
        };
        place("builtin:io") - place("builtin:jupiter")
    };
    let at = |time: f64| DVec3::from_slice(&numbers(&output(&format!("where io from jupiter on {time}"))));
    let delay =
        DVec3::from_slice(&numbers(&output("where jupiter from earth on 2451545"))).length() / 299_792.458 / 86_400.0;
    assert!(apart("light-time off").distance(at(2_451_545.0)) < 0.01);
    assert!(apart("").distance(at(2_451_545.0 - delay)) < 50.0);
}

#[test]
fn a_planet_that_is_a_point_has_its_published_magnitude() {
    // At its opposition of January 2026, Jupiter was of magnitude -2.7.
    let film = open("time 2026-01-10\nview from earth at jupiter\nfov 60\nspace");
    let brightest =
        passes_of(&film, 0, "spot").iter().map(|pass| pass["magnitude"].as_f64().unwrap()).fold(9.0, f64::min);
    assert_close(brightest, -2.7, 0.5);
}

#[test]
fn elements_give_keplers_orbit() {
    let script = "body geo around earth equator elements 42164.17 0 0 0 0 0 epoch 2451545\n";
    let at = |days: f64| {
        DVec3::from_slice(&numbers(&output(&format!("{script}where geo from earth on {}", 2_451_545.0 + days))))
    };
    assert!(at(0.0).distance(DVec3::X * 42_164.17) < 5.0);
    // A quarter of a sidereal day.
    assert!(at(0.997_269_57 / 4.0).distance(DVec3::Y * 42_164.17) < 5.0, "{}", at(0.997_269_57 / 4.0));
    assert!(mistake("body rock elements 2.7 0 0 0 0 0 epoch 2000-01-01").contains("with au"));
}

#[test]
fn a_horizons_table_reads_the_same_labelled_or_as_csv() {
    let head = "Center body name: Earth (399)\nCenter-site name: BODY CENTER\nOutput units    : KM-S\nReference frame : ICRF\n";
    let labelled = format!(
        "{head}JDTDB\n   X     Y     Z\n   VX    VY    VZ\n$$SOE\n2451545.0 = A.D. 2000-Jan-01 12:00:00.0000 TDB\n \
         X = 1.0E+05 Y =-2.0E+04 Z = 0.0E+00\n VX= 1.0E+00 VY= 0.0E+00 VZ= 0.0E+00\n\
         2451546.0 = A.D. 2000-Jan-02 12:00:00.0000 TDB\n X = 1.864E+05 Y =-2.0E+04 Z = 0.0E+00\n VX= 1.0E+00 VY= 0.0E+00 VZ= 0.0E+00\n$$EOE\n"
    );
    let csv = format!(
        "{head}JDTDB, Calendar Date (TDB), X, Y, Z, VX, VY, VZ,\n$$SOE\n2451545.0, A.D. 2000-Jan-01 12:00:00.0000, 1E5, -2E4, 0, 1, 0, 0,\n\
         2451546.0, A.D. 2000-Jan-02 12:00:00.0000, 186400, -2E4, 0, 1, 0, 0,\n$$EOE\n"
    );
    let script = "body probe table \"probe.txt\"\nwhere probe from earth on 2451545.25";
    for table in [&labelled, &csv, &format!("\u{feff}{}", csv.replace('\n', "\r\n"))] {
        assert_eq!(open_with(script, &[("probe.txt", table.as_bytes())]).output(), "121600 -20000 0\n");
    }
    let refusal = |script: &str, table: &str| {
        let files = folder(&[("film.fly", script.as_bytes()), ("probe.txt", table.as_bytes())]);
        flyby::Project::open(files, "film.fly").err().unwrap().to_string()
    };
    assert!(refusal(script, &csv.replace("$$EOE", "")).contains("cut short"));
    assert!(refusal(script, &csv.replace("186400", "18x")).contains("line 8"));
    assert!(refusal(&script.replace("545.25", "550"), &csv).contains("has nothing for"));
}

#[test]
fn a_pinned_drawing_follows_its_body_and_hides_on_the_far_side() {
    let script = |pin: &str| {
        format!(
            "size 480 270\nbackground none\nview from moon at earth aim 300 -100\nfov 6\npin earth {pin}\ndisc 30\nend"
        )
    };
    let (x, y) = render(&script("")).centroid();
    assert!((x - 300.0).hypot(y + 100.0) < 0.5);
    let shown = ["surface 0 0", "surface 0 180"].map(|place| render(&script(place)).coverage() > 0.0);
    assert_ne!(shown[0], shown[1]);
}
