from corpus.formats.checks import checked_records
from corpus.formats.layouts import open_sources
from corpus.formats.records import ExamRecord, ReadOptions
from corpus.report_text.sentences import Section, split_report
from tests.pure.reading import exams_of, write


def test_open_is_xml_and_csv_give_the_same_sentences(real_data, tmp_path):
    def sentences(name):
        records = checked_records(open_sources([real_data / name], tmp_path, ReadOptions()))
        found = {}
        for exam in (each for each in records if isinstance(each, ExamRecord)):
            spans = [(section, words) for section, _, _, words in split_report(exam.report)]
            found.setdefault(exam.exam_id, []).extend(spans)
        return found

    from_xml, from_csv = sentences("open-i-xml"), sentences("open-i")
    assert (len(from_xml), len(from_csv)) == (2972, 2896)
    # The CSV has been through Excel, which turned two indications, "+PPD", into "#NAME?".
    for exam in ("1555", "3477"):
        assert from_csv[exam].pop(0) == (Section.INDICATION, "#name?")
        from_xml[exam] = [each for each in from_xml[exam] if each[0] != Section.INDICATION]
    assert {exam: from_xml[exam] for exam in from_csv} == from_csv


def test_xml_entities_are_not_expanded(tmp_path):
    entity = '<!DOCTYPE a [<!ENTITY b "c">]><eCitation><IUXRId id="1"/>&b;</eCitation>'
    exams, rejected = exams_of(write(tmp_path / "in", {"1.xml": entity}))
    assert (exams, "entities" in rejected["1.xml"]) == ([], True)
