# Any groups: ablation=minus 'ablation.remove=[A,B]'.
name: minus
remove: []
