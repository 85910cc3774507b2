"""Prints docs/config.md from the main settings' own fields, so that the two cannot disagree."""

from mcn_lib.config import described_settings

INTRODUCTION = """\
# Settings

<!-- Written by scripts/config_page.py. To change an entry, change its field's docstring. -->

Put settings in a YAML file, and pass it to a command with `--config FILE`. One file can serve all your commands.

```yaml
posts:
  date_order: day_first
report:
  expected: data/labels
  watch: [Insomnia, Tremor]
```

To change one setting for one command, use `--set`, which overrides the file. For example, pass
`--set posts.date_order=day_first` or `--set 'report.watch=[Insomnia, Tremor]'`. The value `null` unsets a setting, and
paths are relative to the current folder. mcn reports any mistakes, including misspelt names, before it starts work.

This page lists the settings that most users need. `mcn settings` prints all of them, and `mcn settings report` prints
those with "report" in their name."""

MAIN_SETTINGS = {
    "Reading posts": "posts.columns posts.text_columns posts.site posts.encoding posts.date_order "
    "posts.max_rejected_share",
    "Building a model": "terminology.descendants_of terminology.synonyms_file linker.stop_terms "
    "mining.min_phrase_posts",
    "Scoring": "scoring.rescore scoring.format normalizer.min_mention_confidence spark.master "
    "spark.driver_memory",
    "Reports, digests and exports": "report.expected report.watch report.drug_names report.min_posts "
    "report.comparator report.strata report.include",
}

if __name__ == "__main__":
    settings = {setting.key: setting for setting in described_settings()}
    print(INTRODUCTION)
    for heading, keys in MAIN_SETTINGS.items():
        print(f"\n## {heading}\n\n| Setting | Default | Meaning |\n|---|---|---|")
        for key, default, meaning in (settings[key] for key in keys.split()):
            print(f"| `{key}` | `{default}` | {meaning} |")
