"""A saved model in words, for its card."""

from ml.run_folder import SavedModel


def preprocessing_steps(model: SavedModel) -> list[str]:
    """All that lies between an exam's files and its probabilities."""
    recipe = model.recipe
    is_dual = recipe.views == "dual"
    views = "frontal and first lateral, each" if is_dual else "frontal"
    steps = [
        f"Take the exam's first {views} as 8-bit grey, as a person first sees it. For DICOM that "
        "is the modality LUT, then the VOI LUT or window, then an inversion if it is MONOCHROME1.",
        f"Resize it to {recipe.image_size} x {recipe.image_size} pixels, bilinear, whatever its "
        "shape.",
        _scaling(model),
    ]
    if recipe.uses_features:
        steps += [
            "Run the encoder. Of its layers after the first third, take those of the last one's "
            "shape, standardise each place over its channels, and average them. Then average "
            f"within {model.grid} x {model.grid} regions.",
            "Run the head on these features.",
        ]
        missing_lateral = " A missing lateral adds nothing to the frontal's evidence."
    else:
        steps.append("Run the network.")
        missing_lateral = " A missing lateral is standard normal noise."
    if is_dual:
        steps[-1] += missing_lateral
    steps.append(
        "Calibrate each score p as sigmoid(slope * logit(p) + intercept), from `model.json`."
    )
    return steps


def _scaling(model: SavedModel) -> str:
    recipe = model.recipe
    own = ""
    if model.encoder:
        mean, deviation = (
            ", ".join(f"{value:.4g}" for value in values)
            for values in (model.encoder.mean, model.encoder.deviation)
        )
        own = f", then for each input channel subtract ({mean}) and divide by ({deviation})"
    if recipe.normalisation == "encoder":
        step = f"Divide it by 255{own}"
    elif model.encoder:
        step = f"Give it a mean of 0.5 and a deviation of 0.25{own}"
    else:
        step = "Give it zero mean and unit deviation"
    if recipe.uses_features:
        return f"{step}."
    return f"{step}, then take the central {recipe.crop_size} x {recipe.crop_size} pixels."
