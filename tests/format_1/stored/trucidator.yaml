model: trucidator
reader: merged
precision: float32
config: {hidden_size: 8}
target: {data: [{path: rows.jsonl}], batch_size: 2, epochs: 3, learning_rate: 0.01}
