# The papers' experiments, at a scale that one CPU core runs in about an hour. See docs/experiments.md.
seeds: [0, 1, 2]
learning_rates: [3.0e-3, 1.0e-2]
state_size: 64
source_size: 1000
source_pool: 2800
reader: recipes/paper/en/ext.yaml

overrides:
  every: [precision=float32, target.warmup=0.02, target.checkpoint_every=1000]
  documents: [config.passage_tokens=48, config.max_event_tokens=192,
              target.epochs=30, target.patience=3, target.batch_size=32]
  source:
    - source.passage_tokens=48
    - source.epochs=3
    - source.batch_size=32
    - source.learning_rate=5.0e-3
    - source.checkpoint_every=1000
  hsan: [config.adapter_size=32, config.num_heads=1]
  baseline: ["network={hidden_size: 32}"]
  trucidator: [config.hidden_size=64, target.epochs=60, target.patience=8, target.batch_size=8]

corpora:
  rumours:
    title: Rumours
    encoder: sentence-transformers/all-MiniLM-L6-v2
    tagger: small
    train: {corpus: rumours}
    validation: {corpus: rumours, split: validation}
    test: {corpus: rumours, split: test}
    has_truth: true
    sources:
      extractive: {corpus: squad, split: validation}
      choice: {corpus: race, limit: 2800}
      dialogue: {corpus: dream, limit: 1200}
  chef:
    title: CHEF
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    encoder_layers: 6
    tagger: default
    train: {corpus: chef, limit: 1200}
    test: {corpus: chef, split: validation}  # the builder has no test split
    sources:
      extractive: {corpus: chinese_squad, split: validation}
      choice: {corpus: cmrc2017, split: validation}
      dialogue: {corpus: c3, options: {subset: d}, limit: 1200}

# A recipe gives a system its form. Its backbone and its data are the corpus's.
systems:
  HSAN Ext: {recipe: recipes/paper/en/ext.yaml}
  HSAN Ext + TL: {recipe: recipes/paper/en/ext-squad.yaml, source: extractive}
  HSAN Mch: {recipe: recipes/paper/en/mch.yaml}
  HSAN Mch + TL: {recipe: recipes/paper/en/mch-race.yaml, source: choice}
  HSAN Ext without adapters:
    recipe: recipes/paper/en/ext.yaml
    overrides: [config.use_shared_adapter=false, config.use_target_adapter=false]

  CLS classifier: {recipe: recipes/baselines/bert.yaml}
  Mean-pooled classifier: {recipe: recipes/baselines/bert.yaml, overrides: [network.pooling=mean]}
  BiDAF: {recipe: recipes/baselines/bidaf.yaml}
  BiDAF + TL: {recipe: recipes/baselines/bidaf-squad.yaml, source: extractive}
  QANet: {recipe: recipes/baselines/qanet.yaml}
  QANet + TL: {recipe: recipes/baselines/qanet-squad.yaml, source: extractive}
  BERT-MRC + TL: {recipe: recipes/baselines/bert-mrc.yaml, source: extractive}
  RMHAN: {recipe: recipes/baselines/rmhan.yaml}
  LSTM-Attn: {recipe: recipes/baselines/lstm-attn.yaml}
  Att_2+AT: {recipe: recipes/baselines/att-at.yaml}
  GCNN: {recipe: recipes/baselines/gcnn.yaml}
  ULGN: {recipe: recipes/baselines/ulgn.yaml}
  URHAT: {recipe: recipes/baselines/urhat.yaml}
  HS2N: {recipe: recipes/baselines/hs2n.yaml}
  CoDE: {recipe: recipes/baselines/code.yaml}

  No shared adapter: &ablation
    {recipe: recipes/paper/ablations/no-shared-adapter.yaml, source: extractive, rate_of: HSAN Ext + TL}
  No source adapter: {<<: *ablation, recipe: recipes/paper/ablations/no-source-adapter.yaml}
  No target adapter: {<<: *ablation, recipe: recipes/paper/ablations/no-target-adapter.yaml}
  No spectral layers: {<<: *ablation, recipe: recipes/paper/ablations/no-spectral.yaml}
  No self-attention: {<<: *ablation, recipe: recipes/paper/ablations/no-attention.yaml}
  No HyGAT: {<<: *ablation, recipe: recipes/paper/ablations/no-hygat.yaml}
  No distillation: {<<: *ablation, recipe: recipes/paper/ablations/no-distillation.yaml}
  No spans: {<<: *ablation, recipe: recipes/paper/ablations/no-spans.yaml}
  One span: {<<: *ablation, recipe: recipes/paper/ablations/one-span.yaml}
  Four spans: {<<: *ablation, recipe: recipes/paper/en/ext-squad.yaml, overrides: [config.num_spans=4]}
  HSAN Mch + TL on dialogues: {recipe: recipes/paper/en/mch-dream.yaml, source: dialogue, rate_of: HSAN Mch + TL}

  Trucidator: {recipe: recipes/paper/trucidator/full.yaml}
  w/o tsk1: {recipe: recipes/paper/trucidator/no-factuality-task.yaml}
  w/o tsk2: {recipe: recipes/paper/trucidator/no-hallucination-task.yaml}
  w/o MILD: {recipe: recipes/paper/trucidator/no-mild.yaml}
  GCN: {recipe: recipes/paper/trucidator/gcn.yaml}
  No cluster graph: {recipe: recipes/paper/trucidator/full.yaml, overrides: [config.use_cluster_graph=false]}

tables:
  main:
    systems: [CLS classifier, Mean-pooled classifier, LSTM-Attn, Att_2+AT, GCNN, ULGN, URHAT, HS2N, CoDE, RMHAN,
              BiDAF, BiDAF + TL, QANet, QANet + TL, BERT-MRC + TL, HSAN Ext without adapters, HSAN Mch,
              HSAN Mch + TL, HSAN Ext, HSAN Ext + TL]
    claims:
      - text: HSAN Ext + TL beats every baseline
        ahead: [HSAN Ext + TL]
        behind: [CLS classifier, Mean-pooled classifier, LSTM-Attn, Att_2+AT, GCNN, ULGN, URHAT, HS2N, CoDE, RMHAN,
                 BiDAF, BiDAF + TL, QANet, QANet + TL, BERT-MRC + TL]
        each: true
      - {text: "It beats the conference model, BERT-MRC", ahead: [HSAN Ext + TL], behind: [BERT-MRC + TL]}
      - {text: HSAN Ext beats the CLS classifier, ahead: [HSAN Ext], behind: [CLS classifier]}
      - {text: HSAN Ext beats the mean-pooled classifier, ahead: [HSAN Ext], behind: [Mean-pooled classifier]}
      - {text: The adapters help HSAN Ext, ahead: [HSAN Ext], behind: [HSAN Ext without adapters]}
      - {text: Ext beats Mch, ahead: [HSAN Ext], behind: [HSAN Mch]}
      - {text: "Ext beats Mch, with transfer", ahead: [HSAN Ext + TL], behind: [HSAN Mch + TL]}
      - {text: Transfer helps HSAN Ext, ahead: [HSAN Ext + TL], behind: [HSAN Ext]}
      - {text: Transfer helps HSAN Mch, ahead: [HSAN Mch + TL], behind: [HSAN Mch]}
      - {text: Transfer helps BiDAF, ahead: [BiDAF + TL], behind: [BiDAF]}
      - {text: Transfer helps QANet, ahead: [QANet + TL], behind: [QANet]}
      - text: RMHAN, BiDAF and QANet beat the pipelines LSTM-Attn, ULGN and URHAT
        ahead: [RMHAN, BiDAF, QANet]
        behind: [LSTM-Attn, ULGN, URHAT]
      - text: The graphs ULGN, HS2N and CoDE beat Att_2+AT, GCNN and the mean-pooled classifier
        ahead: [ULGN, HS2N, CoDE]
        behind: [Att_2+AT, GCNN, Mean-pooled classifier]

  ablations:
    systems: [HSAN Ext + TL, No shared adapter, No source adapter, No target adapter, No spectral layers,
              No self-attention, No HyGAT, No distillation, No spans, One span, Four spans, HSAN Mch + TL,
              HSAN Mch + TL on dialogues]
    claims:
      - {text: The shared adapter helps, ahead: [HSAN Ext + TL], behind: [No shared adapter]}
      - {text: The source adapter helps, ahead: [HSAN Ext + TL], behind: [No source adapter]}
      - {text: The target adapter helps, ahead: [HSAN Ext + TL], behind: [No target adapter]}
      - {text: The spectral layers help, ahead: [HSAN Ext + TL], behind: [No spectral layers]}
      - {text: Self-attention helps, ahead: [HSAN Ext + TL], behind: [No self-attention]}
      - {text: HyGAT helps, ahead: [HSAN Ext + TL], behind: [No HyGAT]}
      - {text: Distillation helps, ahead: [HSAN Ext + TL], behind: [No distillation]}
      - {text: Spans help, ahead: [HSAN Ext + TL], behind: [No spans]}
      - {text: Two spans beat one, ahead: [HSAN Ext + TL], behind: [One span]}
      - {text: Two spans beat four, ahead: [HSAN Ext + TL], behind: [Four spans]}
      - text: Documents are a better source than dialogues
        ahead: [HSAN Mch + TL]
        behind: [HSAN Mch + TL on dialogues]

  source-size:
    curves: {HSAN Ext + TL: HSAN Ext, HSAN Mch + TL: HSAN Mch, BiDAF + TL: BiDAF}
    sizes: [250, 1000, 2500]
    claims:
      - {text: "More questions help HSAN Ext: 2,500 against 250", ahead: ["HSAN Ext + TL, 2500"], behind: ["HSAN Ext + TL, 250"]}
      - {text: "More questions help HSAN Mch: 2,500 against 250", ahead: ["HSAN Mch + TL, 2500"], behind: ["HSAN Mch + TL, 250"]}
      - {text: "More questions help BiDAF: 2,500 against 250", ahead: ["BiDAF + TL, 2500"], behind: ["BiDAF + TL, 250"]}

  trucidator:
    systems: [Trucidator, w/o tsk1, w/o tsk2, w/o MILD, GCN, No cluster graph]
    claims:
      - {text: Trucidator beats the plain GCN, ahead: [Trucidator], behind: [GCN]}
      - {text: The factuality task within a document helps, ahead: [Trucidator], behind: [w/o tsk1]}
      - {text: The hallucination task helps, ahead: [Trucidator], behind: [w/o tsk2]}
      - {text: MILD helps, ahead: [Trucidator], behind: [w/o MILD]}
      - {text: Inference across documents helps, ahead: [Trucidator], behind: [No cluster graph]}
