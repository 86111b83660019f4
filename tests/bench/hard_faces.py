"""Open-set identification of masked faces, profiles and single photos with `auto`, at the default threshold."""

import csv
import sys
import tempfile
from itertools import combinations
from pathlib import Path

from harness import Data, print_header, print_row, run_cli, use_face_network

# A person's name and the path of one of their photos.
Photos = list[tuple[str, Path]]


def identify_photos(gallery: Photos, probes: Photos, network: str) -> tuple[float, float]:
    """The fraction of mated probes that get their name, and of non-mated ones that get any."""
    with tempfile.TemporaryDirectory() as name:
        listing, model = Path(name) / "gallery.csv", Path(name) / "model.ffmodel"
        with listing.open("w", newline="") as file:
            csv.writer(file).writerows([("person", "path"), *gallery])
        run_cli("train", listing, "--method", "auto", "--network", network, "-o", model)
        results = run_cli("recognize", model, *(path for _, path in probes))
    enrolled = {person for person, _ in gallery}
    answers = [(person, result["person"]) for (person, _), result in zip(probes, results, strict=True)]
    mated = [answer == person for person, answer in answers if person in enrolled]
    non_mated = [answer is not None for person, answer in answers if person not in enrolled]
    return sum(mated) / len(mated), sum(non_mated) / len(non_mated)


def split_masked() -> tuple[Photos, Photos]:
    root = Path(Data("mfr2").get_path())
    with (root / "list.csv").open() as file:
        rows = list(csv.DictReader(file))
    bare = [(row["person"], root / row["path"]) for row in rows if row["masked"] == "no"]
    enrolled = sorted({person for person, _ in bare})[::2]
    masked = [(row["person"], root / row["path"]) for row in rows if row["masked"] == "yes"]
    return [photo for photo in bare if photo[0] in enrolled], masked


def split_profiles() -> tuple[Photos, Photos]:
    people = sorted(Path(Data("cfp").get_path()).iterdir())
    gallery = [(person.name, path) for person in people[:75] for path in sorted((person / "frontal").iterdir())[:3]]
    return gallery, [(person.name, path) for person in people for path in sorted((person / "profile").iterdir())]


def split_single_photos() -> tuple[Photos, Photos]:
    people = {person.name: sorted(person.iterdir()) for person in sorted(Path(Data("lfw_color").get_path()).iterdir())}
    gallery = [(person, paths[0]) for person, paths in people.items() if len(paths) > 1]
    return gallery, [(person, paths[:2][-1]) for person, paths in people.items()]


def report_yale(network: str) -> None:
    photos = [(path.name[:9], path) for path in sorted(Path(Data("yale").get_path()).glob("subject*"))]
    first = dict(reversed(photos))
    named, accepted = [], []
    for index, strangers in enumerate(combinations(first, 2)):
        # Mated probes depend little on the choice, so each choice takes a rotating sample of them.
        mated = [(person, path) for person, path in photos if person not in strangers and path != first[person]]
        probes = [photo for photo in photos if photo[0] in strangers] + mated[index % 26 :: 26]
        rates = identify_photos([photo for photo in first.items() if photo[0] not in strangers], probes, network)
        named.append(rates[0])
        accepted.append(rates[1])
    means = (f"{100 * sum(values) / len(values):.1f}" for values in (named, accepted))
    print_row(f"Yale (at worst {100 * max(accepted):.1f} of strangers)", *means)


def main() -> None:
    use_face_network()
    network = sys.argv[1] if len(sys.argv) > 1 else "sface"
    print_header("Probes", "Rightly named", "Strangers named")
    for title, split in (("Masked", split_masked), ("Profiles", split_profiles), ("One photo", split_single_photos)):
        print_row(title, *(f"{100 * rate:.1f}" for rate in identify_photos(*split(), network)))
    report_yale(network)


if __name__ == "__main__":
    main()
