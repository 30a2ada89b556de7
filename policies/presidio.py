"""What a policy may say of Presidio. The fields of a recogniser are those of Presidio's own YAML files."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, StringConstraints, model_validator

from paravent.policies.fields import EntityName, Expression, PolicyPart, Word

Score = Annotated[float, Field(ge=0, le=1)]
ImportPath = Annotated[str, StringConstraints(pattern=r"^\w+(\.\w+)*[.:]\w+$")]


class PresidioPattern(PolicyPart):
    name: Word
    regex: Expression
    score: Annotated[float, Field(gt=0, le=1)]  # Presidio drops a match that scores 0.


class PresidioLanguage(PolicyPart):
    language: Word
    context: tuple[Word, ...] | None = None


class PresidioRecogniser(PolicyPart):
    """Describes one recogniser: by its patterns or deny list, by `import_path`, or by Presidio's name."""

    name: Word
    enabled: bool = True
    supported_entity: Word | None = None
    patterns: tuple[PresidioPattern, ...] = ()
    deny_list: tuple[Word, ...] = ()
    deny_list_score: Annotated[float, Field(gt=0, le=1)] = 1.0
    context: tuple[Word, ...] = ()
    import_path: ImportPath | None = None
    arguments: dict[Word, JsonValue] = Field(default={})  # For the constructor of a class.
    # Accepted so that Presidio's entries can be pasted. Each recogniser reads every text.
    type: Literal["predefined", "custom"] | None = None
    supported_language: Word | None = None
    supported_languages: tuple[Word | PresidioLanguage, ...] = ()
    country_code: Word | None = None

    @property
    def is_written_out(self) -> bool:
        return bool(self.patterns or self.deny_list)

    @property
    def context_words(self) -> list[str]:
        languages = (each for each in self.supported_languages if isinstance(each, PresidioLanguage))
        return [*self.context, *(word for language in languages for word in language.context or ())]

    @model_validator(mode="after")
    def _is_of_one_sort(self) -> Self:
        if self.is_written_out and (self.import_path or self.arguments or self.type == "predefined"):
            raise ValueError(
                "patterns and deny_list do not go with a class (give them an entry of their own)"
            )
        if self.is_written_out and not self.supported_entity:
            raise ValueError("patterns and deny_list need a supported_entity")
        if self.type == "custom" and not (self.is_written_out or self.import_path):
            raise ValueError("a custom recogniser needs patterns, a deny_list or an import_path")
        return self


class Presidio(PolicyPart):
    """Lists the recognisers to run. `entities` maps their entities to those of the policy."""

    recognizers: tuple[PresidioRecogniser, ...] = ()
    entities: dict[Word, EntityName] = Field(default={})
    score_threshold: Score = 0

    @property
    def enabled(self) -> list[PresidioRecogniser]:
        return [recogniser for recogniser in self.recognizers if recogniser.enabled]

    @property
    def unmapped_entities(self) -> set[str]:
        """Returns each `supported_entity` that keeps its name, and that the policy may therefore list."""
        named = (recogniser.supported_entity for recogniser in self.recognizers)
        return {name for name in named if name and name not in self.entities}
