"""The page of the metric's Space, where it is `app.py`. evaluate's own widget does not run on Gradio 6."""

import gradio as gr

from evaluate_defi import defi_scores


def compute(predictions: str, references: str) -> dict[str, float]:
    predicted, gold = (text.replace(",", " ").split() for text in (predictions, references))
    if len(predicted) != len(gold):
        raise gr.Error(f"Got {len(predicted)} predictions and {len(gold)} references.", print_exception=False)
    try:
        return defi_scores(predicted, gold)
    except ValueError:
        raise gr.Error("A label is CT+, CT-, PS+, PS- or Uu, or 0 to 4.", print_exception=False) from None


demo = gr.Interface(
    compute,
    [gr.Textbox("CT+ CT- CT+", label="Predictions"), gr.Textbox("CT+ CT- PS+", label="References")],
    gr.JSON(label="Scores"),
    title="Event factuality F1",
    flagging_mode="never",
    analytics_enabled=False,
)

if __name__ == "__main__":
    demo.launch()
