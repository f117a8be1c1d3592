//! PLINK and VCF files, and the files that are joined to them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use boolgrow::Result;
use boolgrow::data::{Role, Table, Values};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{
    assert_error_contains, draw_random_bits, format_cells, get_column_names, read_contents, read_file,
    read_table, require_program,
};

const PLINK: &str = "plink1.9";
const MISSING_CALL: usize = 3;

/// A PLINK 1 fileset in a temporary directory.
struct Fileset(TempDir);

impl Fileset {
    /// `calls` has the dosages of the first allele, in variant-major order.
    fn new(fam: &str, bim: &str, calls: &[Vec<usize>]) -> Self {
        let pack_byte =
            |calls: &[usize]| calls.iter().rev().fold(0, |byte, &call| byte << 2 | [3, 2, 0, 1][call]);
        let bed: Vec<u8> = [0x6c, 0x1b, 1]
            .into_iter()
            .chain(calls.iter().flat_map(|calls| calls.chunks(4).map(pack_byte)))
            .collect();
        let fileset = Self(tempfile::tempdir().unwrap());
        fileset.write_file("study.bed", bed);
        fileset.write_file("study.bim", bim);
        fileset.write_file("study.fam", fam);
        fileset
    }

    /// Five samples and two variants.
    fn with_phenotypes(phenotypes: [&str; 5]) -> Self {
        let fam: String = (1..)
            .zip(phenotypes)
            .map(|(index, phenotype)| format!("f s{index} 0 0 {} {phenotype}\n", index % 3))
            .collect();
        Self::new(
            &fam,
            "1 rs1 0 100 A G\n2 . 0 2e+05 T C\n",
            &[vec![0, 1, 2, MISSING_CALL, 2], vec![1, 0, 0, 0, 1]],
        )
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.get_path(name), contents).unwrap();
        self.get_path(name)
    }

    fn read_table(&self, options: Value) -> Result<Table> {
        read_file(self.get_path("study.bed"), options)
    }

    fn run_plink(&self, arguments: &str) {
        let arguments = format!("{arguments} --keep-allele-order --memory 256 --threads 1");
        let output = Command::new(PLINK).args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn fileset_has_dosages_alleles_loci_and_ids() {
    let fileset = Fileset::with_phenotypes(["1", "2", "0", "-9", "NA"]);
    let table = fileset.read_table(json!({})).unwrap();
    assert_eq!(get_column_names(&table), ["rs1", "2:200000:C:T", "SEX", "PHENOTYPE"]);
    assert_eq!(
        ["rs1", "SEX"].map(|name| format_cells(&table, name)),
        ["0 1 2 _ 2", "male female _ male female"]
    );
    let summary = serde_json::to_value(&table.summary().columns[1]).unwrap();
    assert_eq!(summary["alleles"], json!({"counted": "T", "other": "C"}));
    assert_eq!(summary["locus"], json!({"chromosome": "2", "position": 200_000}));
    assert!(table.columns()[2..].iter().all(|column| column.role == Role::Ignored));
    assert_eq!(table.metadata().ids.as_ref().unwrap().samples[4], "s5");
    for name in ["study", "study.fam"] {
        assert_eq!(read_file(fileset.get_path(name), json!({})).unwrap(), table);
    }
    assert_eq!(get_column_names(&fileset.read_table(json!({"only": ["rs1:A:G"]})).unwrap()), ["rs1:A:G"]);
}

#[test]
fn recodes_phenotypes_as_plink_does() {
    for (phenotypes, is_zero_one, expected) in [
        (["1", "2", "0", "-9", "NA"], false, "control case _ _ _"),
        (["1", "2.5", "0", "-9", "-9.0"], false, "1 2.5 0 _ _"),
        (["1", "1", "0", "-9", "0"], false, "control control _ _ _"),
        (["1", "1", "0", "-9", "0"], true, "1 1 0 _ 0"),
    ] {
        let table =
            Fileset::with_phenotypes(phenotypes).read_table(json!({"pheno_01": is_zero_one})).unwrap();
        assert_eq!(format_cells(&table, table.metadata().target.as_ref().unwrap()), expected);
    }
    assert_eq!(Fileset::with_phenotypes(["-9"; 5]).read_table(json!({})).unwrap().metadata().target, None);
}

#[test]
fn joins_phenotypes_and_covariates_by_id_as_non_predictors() {
    let fileset = Fileset::with_phenotypes(["1"; 5]);
    let covar =
        fileset.write_file("covar.txt", "FID IID age SEX\nf s5 0 1\nf s1\t61 2\nf s2 -9 2\ng s3 50 1\n");
    for (text, target) in [
        ("FID IID ill bmi\nf s4 2 20\nf s1 1 0\nf s2 0 -9\n", "ill"),
        ("#IID\till\tbmi\ns4\t2\t20\ns1\t1\t0\n", "ill"),
        ("person,ill,bmi\ns4,2,20\ns1,1,0\nother,1,1\n", "ill"),
        ("f s4 2 20\nf s1 1 0\n", "PHENO1"),
    ] {
        let table = fileset
            .read_table(json!({"pheno": fileset.write_file("pheno.txt", text), "covar": covar}))
            .unwrap();
        assert_eq!(table.metadata().target.as_deref(), Some(target));
        assert_eq!(
            [target, get_column_names(&table)[5]].map(|name| format_cells(&table, name)),
            ["control _ _ case _", "0 _ _ 20 _"]
        );
        assert_eq!(["age", "SEX"].map(|name| format_cells(&table, name)), ["61 _ _ _ 0", "2 2 _ _ 1"]);
        let roles: Vec<Role> = table.columns()[2..].iter().map(|column| column.role).collect();
        assert_eq!(roles, [Role::Covariate, Role::Ignored, Role::Ignored, Role::Ignored, Role::Covariate]);
        assert!(
            table
                .metadata()
                .notices
                .last()
                .unwrap()
                .to_string()
                .ends_with("matched 3 of 5 samples, and skipped 1 row of other samples")
        );
    }
    for (text, substrings) in [
        ("FID IID age\nf s1 1\nf s2 5\nf s1 3\n", &["`f s1`", "line 2", "line 4"][..]),
        ("FID IID age\n0 s1 1\n", &["no sample matches", "`0 s1`", "`f s1`"]),
        ("FID IID rs1\nf s1 1\n", &["already has a column `rs1`"]),
    ] {
        assert_error_contains(
            fileset.read_table(json!({"covar": fileset.write_file("bad.txt", text)})),
            substrings,
        );
    }
    let combined_file = fileset.write_file("both.txt", "FID IID smoker ill\nf s1 0 2\nf s2 1 0\nf s3 2 1\n");
    let table =
        fileset.read_table(json!({"pheno": combined_file, "covar": combined_file, "target": "ill"})).unwrap();
    assert_eq!(["smoker", "ill"].map(|name| format_cells(&table, name)), ["0 1 2 _ _", "case _ control _ _"]);
    let table = read_contents("who,x\ns5,1\ns9,0\n", json!({"id": "who", "covar": covar})).unwrap();
    assert_eq!(format_cells(&table, "age"), "0 _");
    assert_error_contains(read_contents("who,x\ns5,1\n", json!({"covar": covar})), &["`id`"]);
}

#[test]
fn rejects_corrupt_filesets_with_cause() {
    for (name, contents, substrings) in [
        ("study.bed", &b"\x6c\x1b\x01\0\0\0"[..], &["has 6 bytes", "need 7"][..]),
        ("study.bed", b"\x6c\x1b\x00\0\0\0\0", &["--make-bed"]),
        ("study.bed", b"chr1\t5\t9\n", &["6c 1b 01"]),
        ("study.bim", b"1 rs1 0 5 A G\n1 rs2\n", &["study.bim: line 2", "2 fields"]),
        ("study.bim", b"1 rs1 0 x A G\n", &["study.bim: line 1", "`x`"]),
        ("study.fam", b"f s1\n", &["study.fam: line 1", "2 fields"]),
        ("study.fam", b"", &["no samples"]),
    ] {
        let fileset = Fileset::with_phenotypes(["1"; 5]);
        fileset.write_file(name, contents);
        assert_error_contains(fileset.read_table(json!({})), substrings);
    }
    assert_error_contains(
        read_file("cohort.pgen", json!({})),
        &["plink2 --pfile cohort --max-alleles 2 --make-bed --out cohort"],
    );
}

#[test]
fn parses_phased_missing_haploid_and_multiallelic_vcf_calls() {
    let create_vcf = |sites: &str| {
        format!("##fileformat=VCFv4.2\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c d\n{sites}")
            .replace(' ', "\t")
    };
    let table = read_table(create_vcf(
        "1 5 rs1 G A . . . GT 0|1 1/1 ./. 0/0\n\
         X 6 rs2 G A . . . GT:DP 1:9 0:3 .:0 ./1\n\
         1 7 rs3 G A,T . . . GT 1/2 2|2 0/1 .\n\
         1 8 . G . . . . GT 0/0 0/0 0/0 0/0\n\
         1 9 twice G A . . . GT 0/0 0/0 0/0 0/1\n\
         1 9 twice G C . . . GT 0/1 0/0 0/0 0/0\r\n",
    ));
    assert_eq!(
        get_column_names(&table),
        ["rs1", "rs2", "rs3:A:G", "rs3:G:T", "1:8:0:G", "twice:A:G", "twice:C:G"]
    );
    let actual: Vec<String> =
        get_column_names(&table).iter().map(|name| format_cells(&table, name)).collect();
    assert_eq!(actual[..4], ["1 2 _ 0", "2 0 _ _", "1 0 1 _", "1 2 0 _"]);
    for (site, substrings) in [
        ("1 5 rs1 G A . . . GT 0/0 0/2 0/0 0/0", ["line 3", "sample `b`"]),
        ("1 5 rs1 G A . . . GT 0/0 0/0 0/0/1 0/0", ["line 3", "`0/0/1`"]),
        ("1 5 rs1 G A . . . GT 0/0 0/0", ["line 3", "11 fields"]),
        ("1 5 rs1 G A . . . DS 0 0 0 0", ["line 3", "GT"]),
    ] {
        assert_error_contains(read_contents(create_vcf(site), json!({})), &substrings);
    }
}

/// 131 samples of both sexes, some with parents, and variants on each of `chromosomes`.
fn create_random_fileset(chromosomes: &[&str]) -> Fileset {
    let mut state = 1u64;
    let mut draw_below = |bound: usize| draw_random_bits(&mut state) as usize % bound;
    let get_parents = |index: usize| if index % 7 == 6 { "s0 s1" } else { "0 0" };
    let fam: String = (0..131)
        .map(|index| format!("f s{index} {} {} {}\n", get_parents(index), (index + 1) % 3, 1 + index % 2))
        .collect();
    let positions = (1..).zip(chromosomes.iter().flat_map(|chromosome| [chromosome; 60]));
    let bim: Vec<String> =
        positions.map(|(index, chromosome)| format!("{chromosome} rs{index} 0 {index} A G\n")).collect();
    let draw_calls = |index: usize| {
        let (frequency, missing) = (draw_below(100), if index % 60 == 59 { 100 } else { draw_below(20) });
        (0..131)
            .map(|_| {
                if draw_below(100) < missing {
                    MISSING_CALL
                } else {
                    (0..2).filter(|_| draw_below(100) < frequency).count()
                }
            })
            .collect()
    };
    Fileset::new(&fam, &bim.concat(), &(0..bim.len()).map(draw_calls).collect::<Vec<_>>())
}

fn get_variant_names(table: &Table) -> Vec<&str> {
    get_column_names(table).into_iter().filter(|name| name.starts_with("rs")).collect()
}

#[test]
fn variant_filters_match_plink() {
    if !require_program(PLINK) {
        return;
    }
    let fileset = create_random_fileset(&["1", "X", "Y", "XY", "MT"]);
    let extract_file = fileset.write_file("list.txt", "rs7 rs3\nrs200\nabsent\n");
    for (flags, options) in [
        ("--maf 0.2", json!({"maf": 0.2})),
        ("--maf 0.35", json!({"maf": 0.35})),
        ("--geno 0.1", json!({"geno": 0.1})),
        ("--geno 0.15 --maf 0.05", json!({"geno": 0.15, "maf": 0.05})),
        ("--extract list.txt", json!({"extract": extract_file})),
    ] {
        fileset.run_plink(&format!("--bfile study {flags} --write-snplist --out kept"));
        let kept = fs::read_to_string(fileset.get_path("kept.snplist")).unwrap();
        assert_eq!(
            get_variant_names(&fileset.read_table(options).unwrap()),
            kept.lines().collect::<Vec<_>>(),
            "{flags}"
        );
    }
}

#[test]
fn plink_exports_have_equal_genotypes_in_every_format() {
    if !require_program(PLINK) {
        return;
    }
    let fileset = create_random_fileset(&["1", "X"]);
    fileset.run_plink("--bfile study --set-hh-missing --make-bed --out clean");
    fileset.run_plink("--bfile clean --recode vcf bgz --out clean");
    fileset.run_plink("--bfile clean --recode A --out clean");
    let pheno = fileset.write_file("pheno.txt", "FID IID y\nf s130 2\nf s0 1\n");
    let [bed, vcf, raw] = ["clean.bed", "clean.vcf.gz", "clean.raw"]
        .map(|name| read_file(fileset.get_path(name), json!({"pheno": pheno})).unwrap());
    assert_eq!(get_variant_names(&bed).len(), 120);
    for name in get_variant_names(&bed) {
        let get_values = |table: &Table| table.column(name).unwrap().values.clone();
        assert!(
            matches!(get_values(&bed), Values::Dosage { .. }) && get_values(&bed) == get_values(&vcf),
            "{name}"
        );
        assert_eq!(format_cells(&bed, name), format_cells(&raw, &format!("{name}_A")));
    }
    assert_eq!([&vcf, &raw].map(|table| format_cells(table, "y")), [(); 2].map(|()| format_cells(&bed, "y")));
    assert_eq!(format_cells(&raw, "PHENOTYPE"), format_cells(&bed, "PHENOTYPE"));
    assert_eq!(raw.columns().iter().filter(|column| column.role == Role::Predictor).count(), 120);
}
