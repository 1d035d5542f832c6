const names = process.argv.slice(2);
const last = names.pop();
console.log(names.length > 0 ? `${names.join(', ')} and ${last}` : last);
