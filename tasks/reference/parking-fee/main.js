const minutes = Number(process.argv[2]);
console.log(Math.min(15, 2 * Math.ceil(Math.max(0, minutes - 30) / 60)));
