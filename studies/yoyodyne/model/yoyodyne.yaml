name: yoyodyne
_target_: morph.learners.command.CommandLearner
columns: [lemma, form, tags]
fit: [yoyodyne, fit, --config, studies/yoyodyne/hard.yaml, --seed_everything, "{seed}", --data.model_dir, "{folder}",
      --data.train, "{train}", --data.val, "{dev}", --checkpoint.dirpath, "{folder}"]
predict: [yoyodyne, predict, --config, studies/yoyodyne/hard.yaml, --data.model_dir, "{folder}", --data.target_col, 0,
          --ckpt_path, "{folder}/last.ckpt", --data.predict, "{input}", --prediction.path, "{output}"]
