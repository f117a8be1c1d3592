//! Every kernel, on every instruction set that this CPU has, against a naive count.

use boolgrow_bits::{
    Bits, CarrierLists, PairScore, PairSet, Panel, Runs, ScoredPair, Tile, TopPairs, WeightLayer,
    WeightPlanes, WeightedSums, compute_column_sums, find_best_pairs, get_simd_levels, list_summation_spans,
};
use fearless_simd::{Simd, f32x16};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn draw_columns(rng: &mut ChaCha8Rng, rows: usize, columns: usize) -> Vec<Vec<bool>> {
    let mut draw_column = |_| {
        let density = [0.0, 0.05, 0.5, 0.5, 0.9, 1.0][rng.random_range(0..6)];
        (0..rows).map(|_| rng.random_bool(density)).collect()
    };
    (0..columns).map(&mut draw_column).collect()
}

fn pack_column(column: &[bool]) -> Bits {
    column.iter().copied().collect()
}

struct FirstSumScore;

impl PairScore for FirstSumScore {
    #[inline(always)]
    fn score_pairs<S: Simd>(&self, _: S, _: usize, _: usize, joint: [f32x16<S>; 2]) -> f32x16<S> {
        joint[0]
    }
}

/// Sorts a panel twice, since the second sort starts from padded runs, and compares its best pairs.
fn check_pairs(
    seed: u64,
    rows: usize,
    columns: usize,
    run_count: u8,
    capacity: usize,
    triangle_start: Option<usize>,
) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let data = draw_columns(rng, rows, columns);
    let packed: Vec<Bits> = data.iter().map(|column| pack_column(column)).collect();
    let weights: Vec<[f32; 2]> =
        (0..run_count).map(|_| [0; 2].map(|_| rng.random_range(-9..10) as f32)).collect();
    let assignments: [Vec<u8>; 2] =
        [0; 2].map(|_| (0..rows).map(|_| rng.random_range(0..run_count)).collect());
    let sum_naively = |a: usize, b: usize| {
        let intersection = (0..rows).filter(|&row| data[a][row] && data[b][row]);
        intersection
            .map(|row| weights[usize::from(assignments[1][row])])
            .fold([0.0; 2], |sum, w| [sum[0] + w[0], sum[1] + w[1]])
    };
    let mut expected: Vec<_> = (0..columns)
        .flat_map(|a| (0..columns).map(move |b| (a, b)))
        .filter(|&(a, b)| triangle_start.is_none_or(|triangle_start| triangle_start <= a && a < b))
        .map(|(a, b)| (a, b, sum_naively(a, b)))
        .collect();
    expected.sort_by(|x, y| y.2[0].total_cmp(&x.2[0]));
    expected.truncate(capacity);

    for level in get_simd_levels() {
        let (mut panel, mut runs) = (Panel::from_columns(rows, &packed), Runs::unsorted(rows));
        assignments
            .iter()
            .for_each(|run_by_row| panel.sort_rows_with_level(level, &mut runs, run_by_row, &weights));
        assert_eq!(runs.get_occupancy_mask().count(), rows);
        let sums = compute_column_sums(&panel, &runs);
        for (index, column) in packed.iter().enumerate() {
            assert_eq!(panel.get_column(index), runs.permute_column(column));
            assert_eq!(WeightedSums::get_column(&sums, index), sum_naively(index, index));
        }
        let pairs = PairSet { level, triangle_start, ..PairSet::within(&runs, &panel) };
        let best_pairs =
            find_best_pairs(pairs, &FirstSumScore, TopPairs::new(capacity, f32::MIN), &|_| true).unwrap();
        let actual: Vec<_> = best_pairs.iter().map(|pair| (pair.left, pair.right, pair.joint_sums)).collect();
        assert_eq!(actual, expected, "{level:?}");
    }
}

/// Counts three cells in overlapping layers, with lists that have been used before.
fn check_carriers(seed: u64, rows: usize, columns: usize) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut draw_packed =
        |count| draw_columns(rng, rows, count).iter().map(|c| pack_column(c)).collect::<Vec<Bits>>();
    let (data, mut cells, previous_cells, masks) =
        (draw_packed(columns), draw_packed(2), draw_packed(5), draw_packed(2));
    cells.push(Bits::filled(rows, true));
    let masks = masks.into_iter().chain([Bits::filled(rows, true)]);
    let layers: Vec<WeightLayer> =
        masks.map(|rows| WeightLayer { rows, weights: [0; 2].map(|_| rng.random_range(-99..99)) }).collect();
    let sum_naively = |intersection: &Bits| {
        let get_weighted_count =
            |layer: &WeightLayer, k: usize| layer.weights[k] * intersection.count_and(&layer.rows) as i32;
        [0, 1].map(|k| layers.iter().map(|layer| get_weighted_count(layer, k)).sum::<i32>())
    };

    let (tile, mut carriers, mut out) =
        (Tile::from_panel(&Panel::from_columns(rows, &data)), CarrierLists::default(), Vec::new());
    carriers.rebuild(&previous_cells, &layers);
    carriers.rebuild(&cells, &layers);
    assert_eq!(carriers.totals(), cells.iter().map(sum_naively).collect::<Vec<_>>());
    for level in get_simd_levels() {
        carriers.sum_tile(level, &tile, true, &mut out);
        for (cell, tile_sums) in cells.iter().zip(&out) {
            for (index, column) in data.iter().enumerate() {
                let actual = tile_sums[index / 16].0.map(|lanes| lanes[index % 16]);
                assert_eq!(actual, sum_naively(&(cell & column)), "{level:?}");
            }
        }
    }
}

#[test]
fn carriers_span_segments() {
    for rows in [CarrierLists::SEGMENT_ROW_COUNT, CarrierLists::SEGMENT_ROW_COUNT + 1, 70_001] {
        check_carriers(3, rows, 40);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn best_pairs_match(seed: u64, rows in 1..1500usize, columns in 1..70usize, runs in 1..9u8, capacity in 1..3000usize, triangle_start in prop::option::of(0..20usize)) {
        check_pairs(seed, rows, columns, runs, capacity, triangle_start);
    }

    #[test]
    fn carriers_match(seed: u64, rows in 1..1500usize, columns in 1..=512usize) {
        check_carriers(seed, rows, columns);
    }

    #[test]
    fn column_operations_match(seed: u64, rows in 1..400usize) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let data = draw_columns(rng, rows, 2);
        let (a, b) = (pack_column(&data[0]), pack_column(&data[1]));
        let ones: Vec<usize> = (0..rows).filter(|&row| data[0][row]).collect();
        let values: Vec<f64> = (0..rows).map(|_| f64::from(rng.random_range(-99..99))).collect();
        let selected_rows: Vec<u32> = (0..rows + 7).map(|_| rng.random_range(0..rows as u32)).collect();

        prop_assert_eq!(&a, &Bits::from_test(&data[0], |value| value));
        prop_assert_eq!(a.ones().collect::<Vec<_>>(), ones.clone());
        prop_assert_eq!((!a.clone()).count(), rows - ones.len());
        prop_assert_eq!(a.count_and(&b), ones.iter().filter(|&&row| data[1][row]).count());
        prop_assert_eq!(a.sum_masked(&values), ones.iter().map(|&row| values[row]).sum::<f64>());
        prop_assert_eq!(&a ^ &b, Bits::from_fn(rows, |row| data[0][row] != data[1][row]));
        prop_assert_eq!(a.select(&selected_rows), selected_rows.iter().map(|&row| data[0][row as usize]).collect());

        let mut added = values.clone();
        a.add_to(&mut added, 0.5);
        prop_assert!((0..rows).all(|row| added[row] == values[row] + 0.5 * f64::from(data[0][row])));

        let mut rounded: Vec<f64> = values.iter().map(|value| value.abs()).collect();
        let sum = WeightPlanes::quantize(&mut rounded).sum_and(&a, &b);
        prop_assert!(rounded.iter().zip(&values).all(|(rounded, value)| (rounded - value.abs()).abs() < 0.05));
        prop_assert!((sum - (&a & &b).ones().map(|row| rounded[row]).sum::<f64>()).abs() < 1e-8);

        let mut panel = Panel::from_columns(rows, [&a]);
        panel.xor_all(&b);
        prop_assert_eq!(panel.get_column(0), Runs::unsorted(rows).permute_column(&(&a ^ &b)));
    }
}

#[test]
fn wide_panels_span_tiles_and_tasks() {
    check_pairs(1, 701, 600, 3, 500, Some(0));
}

#[test]
fn tall_panels_span_segments() {
    check_pairs(2, 20_011, 20, 2, 400, None);
}

#[test]
fn summation_spans_reproduce_rounding_of_joint_sums() {
    let (rng, row_count) = (&mut ChaCha8Rng::seed_from_u64(4), 40_001);
    let columns: Vec<Bits> =
        draw_columns(rng, row_count, 12).iter().map(|column| pack_column(column)).collect();
    let run_by_row: Vec<u8> = (0..row_count).map(|_| [0, 0, 0, 2, 3][rng.random_range(0..5)]).collect();
    let (mut panel, mut runs) = (Panel::from_columns(row_count, &columns), Runs::unsorted(row_count));
    panel.sort_rows(&mut runs, &run_by_row, &[[0.1, 0.7], [5.0, 5.0], [-0.31, 1.3], [0.013, 0.9]]);
    let best = TopPairs::new(100, f32::MIN);
    for pair in find_best_pairs(PairSet::within(&runs, &panel), &FirstSumScore, best, &|_| true).unwrap() {
        let intersection = &panel.get_column(pair.left) & &panel.get_column(pair.right);
        let mut sums = [0.0; 2];
        for (positions, weights) in list_summation_spans(&runs) {
            let count = positions.filter(|&position| intersection.get(position)).count();
            sums = [0, 1].map(|index| sums[index] + count as f32 * weights[index]);
        }
        assert_eq!(ScoredPair::new(&FirstSumScore, pair.left, pair.right, sums), pair);
    }
}

#[test]
fn sort_removes_excluded_rows() {
    let (mut panel, mut runs) = (Panel::from_columns(3, [&Bits::filled(3, true)]), Runs::unsorted(3));
    panel.sort_rows(&mut runs, &[0, 255, 1], &[[1.0, 1.0], [10.0, 1.0]]);
    assert_eq!(WeightedSums::get_column(&compute_column_sums(&panel, &runs), 0), [11.0, 2.0]);
    assert_eq!(runs.sum_weights(), [11.0, 2.0]);
}

#[test]
fn pair_search_stops_when_cancelled() {
    let panel = Panel::from_columns(3, &vec![Bits::filled(3, true); 2]);
    assert_eq!(
        find_best_pairs(
            PairSet::within(&Runs::unsorted(3), &panel),
            &FirstSumScore,
            TopPairs::new(1, 0.0),
            &|_| false
        ),
        None
    );
}

#[test]
fn compress_keeps_rows_of_mask() {
    for rows in [0, 1, 63, 64, 65, 500] {
        for step in [1, 2, 3, 70, 1000] {
            let bits = Bits::from_fn(rows, |row| row * row % 7 < 3);
            let mask = Bits::from_fn(rows, |row| (row + 1) % step != 0);
            for mask in [!mask.clone(), mask] {
                assert_eq!(bits.compress(&mask), mask.ones().map(|row| bits.get(row)).collect());
            }
        }
    }
}

#[test]
fn batch_sums_equal_single_sums() {
    let values = Vec::from_iter((0..40_001).map(f64::from));
    let columns = [2, 3].map(|step| Bits::from_fn(values.len(), |row| row % step == 0));
    let expected = columns.each_ref().map(|column| column.ones().sum::<usize>() as f64);
    assert_eq!(Bits::sum_masked_batch(&columns.each_ref(), &values), expected);
}
